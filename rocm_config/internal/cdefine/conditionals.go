package cdefine

// conditionals follows #if and its kin. Only a literal 0 or 1 decides a condition: each branch of
// any other is read, and gets a number of its own so that rival definitions can be told apart.
type conditionals struct {
	open     []conditional
	branches int
}

type conditional struct {
	dead    bool
	settled bool // an earlier branch was certainly taken
	branch  int
}

func (c *conditionals) dead() bool { return len(c.open) > 0 && c.open[len(c.open)-1].dead }

func (c *conditionals) branch() int {
	if len(c.open) == 0 {
		return 0
	}
	return c.open[len(c.open)-1].branch
}

// enter opens a branch that may be taken, or is certainly not.
func (c *conditionals) enter(possible, certain bool) {
	next := conditional{dead: c.dead() || certain && !possible, settled: certain && possible, branch: c.branch()}
	if !certain {
		c.branches++
		next.branch = c.branches
	}
	c.open = append(c.open, next)
}

func (c *conditionals) step(directive, condition string) {
	var previous conditional
	if directive != "if" && directive != "ifdef" {
		if len(c.open) == 0 {
			return
		}
		previous, c.open = c.open[len(c.open)-1], c.open[:len(c.open)-1]
	}
	switch condition = unwrap(condition); {
	case directive == "endif":
	case previous.settled:
		c.enter(false, true)
		c.open[len(c.open)-1].settled = true
	case directive == "else":
		c.enter(true, previous.branch == c.branch())
	default:
		c.enter(condition != "0", condition == "0" || condition == "1")
	}
}
