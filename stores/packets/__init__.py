"""Files that carry one rater's work to them and back."""
