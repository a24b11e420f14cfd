"""What several score sources share: reading big JSON files, and talking to hosted services."""
