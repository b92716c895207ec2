// Lets the package load bakes that were made for an editor, or for no engine. Their
// decoders are downloaded only if one is met.
import { otherPages } from '../bake.js';

otherPages.open = async (file, url) => (await import('./images.js')).openImage(file, url);
