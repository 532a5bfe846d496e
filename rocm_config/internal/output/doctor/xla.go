package doctor

// bitcodeForXLA gives the advice that show and the repository rule give.
func bitcodeForXLA(e *exam) {
	before := len(e.Config.Findings)
	e.Config.AdviseXLA(e.h)
	e.Findings = append(e.Findings, e.Config.Findings[before:]...)
}
