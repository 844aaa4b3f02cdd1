"""What other labelling and evaluation tools write, as plain rows: an item's fields and one label."""
