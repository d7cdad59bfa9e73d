"""Finding what to teach a model: the labelling page, and the reasons for a parse."""
