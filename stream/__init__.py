"""All input and output: Kafka, Postgres, the media store and the command line."""
