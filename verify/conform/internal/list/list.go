// Package list builds slices from functions, which it calls in order.
package list

// Of returns f(0) to f(count - 1).
func Of[T any](count int, f func(i int) T) []T {
	values := make([]T, count)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// Map returns f of each value.
func Map[From, To any](values []From, f func(From) To) []To {
	return Of(len(values), func(i int) To { return f(values[i]) })
}
