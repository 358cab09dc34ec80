"""Terms and statements, and the readers and printers that turn them to and from text."""
