# Relative paths start at this file.
target:
  destination: duckdb
  credentials:
    database: "{{ env_var('DAS_TARGET_DB', './das.duckdb') }}"

# The landing zone is what to back up: the warehouse can be rebuilt from it.
landing:
  bucket_url: "{{ env_var('DAS_LANDING_URL', './landing') }}"

contracts:
  root: ./contracts

# The tables of a source go into the schema <prefix>_<source>.
dataset:
  prefix: das
