package schema

// ModelExtensions are those of every input format, in lower case and with the dot.
// bake/scene fills it from its table when the program starts.
var ModelExtensions []string
