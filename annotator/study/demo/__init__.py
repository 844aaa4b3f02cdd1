"""The demo study. Its texts, raters and rulings are synthetic: written by a model, about nobody."""
