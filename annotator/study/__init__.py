"""What a study can do. Commands and screens call these same functions."""
