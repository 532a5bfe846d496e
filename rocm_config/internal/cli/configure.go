package cli

func configure(*call) status { return notUsable }
