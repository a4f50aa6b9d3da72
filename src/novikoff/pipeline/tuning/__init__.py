"""`train --tune`: a race of settings, judged on folds of the training rows."""
