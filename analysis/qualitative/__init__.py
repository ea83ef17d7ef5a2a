"""Working with what people said."""
