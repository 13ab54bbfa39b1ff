"""What the chapters use to teach: checks of answers and of claims, folded solutions."""
