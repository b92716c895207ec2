package accept

import "github.com/vatbake/vatbake/verify/conform/internal/list"

// Sum adds terms in every order and grouping, since WGSL permits reassociation.
// Its cost grows as 3^len(terms).
func Sum(terms ...Set) Set {
	// sums[m] is the sum of the terms whose bits are set in m.
	sums := make([]Set, 1<<len(terms))
	for i, term := range terms {
		sums[1<<i] = term
	}
	for m := 1; m < len(sums); m++ {
		lowest := m & -m
		if m == lowest {
			continue
		}
		rest := m ^ lowest
		sums[m] = Add(sums[lowest], sums[rest])
		for part := (rest - 1) & rest; part != 0; part = (part - 1) & rest {
			sums[m] = Either(sums[m], Add(sums[m^part], sums[part]))
		}
	}
	return sums[len(sums)-1]
}

// Each applies an operation to the matching components of two vectors.
func Each(op func(x, y Set) Set, x, y []Set) []Set {
	return list.Of(len(x), func(i int) Set { return op(x[i], y[i]) })
}

// Broadcast applies an operation to each component of x and to the scalar y.
func Broadcast(op func(x, y Set) Set, x []Set, y Set) []Set {
	return list.Map(x, func(component Set) Set { return op(component, y) })
}

// Dot is dot(x, y).
func Dot(x, y []Set) Set { return Sum(Each(Mul, x, y)...) }

// Cross is cross(x, y).
func Cross(x, y []Set) []Set {
	result := make([]Set, 3)
	for k := range result {
		i, j := (k+1)%3, (k+2)%3
		result[k] = Sub(Mul(x[i], y[j]), Mul(x[j], y[i]))
	}
	return result
}

// Length is length(x).
func Length(x []Set) Set { return Sqrt(Dot(x, x)) }

// Normalize is normalize(x).
func Normalize(x []Set) []Set { return Broadcast(Div, x, Length(x)) }

// Reflect is reflect(x, normal).
func Reflect(x, normal []Set) []Set {
	scaled := func(n, dot Set) Set { return product3(Value(2), dot, n) }
	return Each(Sub, x, Broadcast(scaled, normal, Dot(x, normal)))
}

// product3 is x * y * z in every grouping.
func product3(x, y, z Set) Set {
	return Either(Mul(Mul(x, y), z), Either(Mul(x, Mul(y, z)), Mul(Mul(x, z), y)))
}

// Refract is refract(x, normal, ratio).
func Refract(x, normal []Set, ratio Set) []Set {
	cosine := Dot(normal, x)
	sineSquared := Sub(one, Mul(cosine, cosine))
	k := Sub(one, product3(ratio, ratio, sineSquared))
	if k.negative() {
		return Broadcast(Mul, x, Value(0))
	}
	return Each(Sub, Broadcast(Mul, x, ratio), Broadcast(Mul, normal, MulAdd(ratio, cosine, Sqrt(k))))
}

// FaceForward is faceForward(x, y, z).
func FaceForward(x, y, z []Set) []Set {
	dot, flipped := Dot(z, y), Broadcast(Mul, x, Value(-1))
	switch {
	case dot.negative():
		return x
	case dot.Defined() && dot.spans[0].lo >= 0:
		return flipped
	case dot.Defined():
		return Each(Either, x, flipped)
	}
	return make([]Set, len(x))
}

// negative reports whether every permitted result is below zero.
func (s Set) negative() bool { return s.Defined() && s.spans[len(s.spans)-1].hi < 0 }

// Transpose swaps the rows and columns of a column-major matrix.
func Transpose(matrix []Set, rows int) []Set {
	columns := len(matrix) / rows
	result := make([]Set, len(matrix))
	for i, element := range matrix {
		result[i%rows*columns+i/rows] = element
	}
	return result
}

// Product multiplies column-major matrices, of which x has inner columns and y
// as many rows. A vector is a matrix of one row or one column.
func Product(x, y []Set, inner int) []Set {
	byRow := Transpose(x, len(x)/inner)
	var result []Set
	for column := 0; column < len(y); column += inner {
		for row := 0; row < len(x); row += inner {
			result = append(result, Dot(byRow[row:row+inner], y[column:column+inner]))
		}
	}
	return result
}
