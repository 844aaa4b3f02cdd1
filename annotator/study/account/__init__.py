"""The account of how a study was made: its methods paragraph, dataset card and report."""
