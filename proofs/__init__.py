"""The bundled audits, and the networks of the papers that they examine."""
