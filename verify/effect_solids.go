package verify

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
)

// contact is how a point lies to a solid.
type contact struct {
	normal               Vec
	height               float64 // negative inside
	normalErr, heightErr float64
	doubtful             bool
}

// touch takes a point that is known to within pointErr.
func touch(solid *vat.Collider, point Vec, pointErr float64) (c contact) {
	centre := vecOf(solid.Position)
	if solid.Floor != nil {
		centre.Y = *solid.Floor
	}
	p := point.minus(centre)
	c.normal, c.normalErr, c.heightErr = Vec{Y: 1}, normalisingError, pointErr+ulp*centre.length()+normalisingError*p.length()
	switch {
	case solid.Floor != nil:
		c.height, c.heightErr = p.Y, pointErr+ulp*(math.Abs(centre.Y)+math.Abs(p.Y))
	case solid.Plane != nil:
		c.normal = unit(*solid.Plane)
		c.height = p.dot(c.normal)
	case solid.Sphere != nil:
		c.height, c.heightErr = p.length()-*solid.Sphere, c.heightErr+2*ulp**solid.Sphere
		if c.doubtful = p.length() <= 2*c.heightErr; !c.doubtful {
			c.normal, c.normalErr = unit(p.Array()), normalisingError+directionError(p.length(), c.heightErr)
		}
	default:
		beyond := p.abs().minus(vecOf(*solid.Box).times(0.5)).Array()
		c.height, c.heightErr = slices.Max(beyond[:]), c.heightErr+ulp*slices.Max(solid.Box[:])
		axis := slices.Index(beyond[:], c.height)
		if axis < 0 || beyond[1] == c.height {
			axis = 1
		}
		along, nextNearest := p.Array()[axis], max(beyond[(axis+1)%3], beyond[(axis+2)%3])
		c.normal = axes[axis].times(1 - 2*flagValue(along < 0))
		c.doubtful = c.height < 0 && (c.height-nextNearest <= 2*c.heightErr || math.Abs(along) <= c.heightErr)
	}
	c.doubtful = c.doubtful || math.Abs(c.height) <= c.heightErr
	return c
}

// bounce puts a particle back on the surface. It leaves with a share of the speed at which it
// crossed that, and Coulomb's friction slows it along the surface.
func (c *contact) bounce(m *mote, errs *moteErrors, solid *vat.Collider, a Vec, aErr float64) {
	rising, pressing, depth := m.velocity.dot(c.normal), max(-a.dot(c.normal), 0), -c.height
	falling, sliding := max(-rising, 0), m.velocity.minus(c.normal.times(rising))
	impact := math.Sqrt(max(falling*falling-2*pressing*depth, 0))
	kick := falling + solid.Bounce*impact

	risingErr := errs.velocity + m.velocity.length()*(c.normalErr+4*ulp)
	squareErr := (2*falling+risingErr)*risingErr + 2*(pressing*c.heightErr+(depth+c.heightErr)*(aErr+a.length()*(c.normalErr+4*ulp)))
	kickErr := risingErr + solid.Bounce*squareErr/max(impact, math.Sqrt(squareErr), leastStretch)
	errs.velocity = (1+solid.Friction)*kickErr + 4*risingErr + moveError*(m.velocity.length()+kick)
	errs.position += c.heightErr + depth*c.normalErr + 2*ulp*m.position.length()

	if speed := sliding.length(); speed > 0 {
		sliding = sliding.times(max(speed-solid.Friction*kick, 0) / speed)
	}
	m.position, m.velocity = m.position.plus(c.normal.times(depth)), sliding.plus(c.normal.times(rising+kick))
}
