"""The gradebook: models, migrations, reads and writes."""
