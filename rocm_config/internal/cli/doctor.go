package cli

import "errors"

func runDoctor(*call) status { return failure(errors.New("doctor is not written yet")) }

func snapshot(*call) status { return failure(errors.New("snapshot is not written yet")) }
