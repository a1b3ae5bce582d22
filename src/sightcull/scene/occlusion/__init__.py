"""What is hidden behind other things."""
