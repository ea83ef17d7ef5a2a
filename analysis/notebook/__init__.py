"""The functions and results that `import ictalens` offers. Each result wraps a plain object, which is its `data`."""
