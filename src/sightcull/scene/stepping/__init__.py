"""What happens in a step: callbacks, process groups, messages and the guards between them."""
