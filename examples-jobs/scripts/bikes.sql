-- A materialized cache: where each hire bike stands and how it has been used, ready for pull queries.
SET 'auto.offset.reset' = 'earliest';

CREATE TYPE dock AS STRUCT<name VARCHAR, lat DOUBLE, lon DOUBLE>;

CREATE STREAM rides (bike VARCHAR KEY, origin dock, destination dock, minutes INT, faults ARRAY<VARCHAR>)
  WITH (KAFKA_TOPIC='rides', VALUE_FORMAT='JSON', PARTITIONS=2);

CREATE TABLE bikes AS
  SELECT bike,
         LATEST_BY_OFFSET(destination->name) AS dock,
         COUNT(*) AS rides,
         ROUND(SUM(GEO_DISTANCE(origin->lat, origin->lon, destination->lat, destination->lon, 'KM'))) AS km,
         TOPK(minutes, 2) AS longest,
         HISTOGRAM(origin->name) AS starts
  FROM rides
  GROUP BY bike
  EMIT CHANGES;

CREATE STREAM reports AS
  SELECT bike, EXPLODE(TRANSFORM(faults, f => LCASE(TRIM(f)))) AS fault FROM rides EMIT CHANGES;

CREATE TABLE repairs AS
  SELECT fault, ARRAY_SORT(COLLECT_SET(bike)) AS bikes FROM reports GROUP BY fault EMIT CHANGES;

INSERT INTO rides (bike, origin, destination, minutes, faults)
  VALUES ('b1', STRUCT(name := 'Quay', lat := 59.90, lon := 10.75), STRUCT(name := 'Park', lat := 59.93, lon := 10.75),
          14, ARRAY['Brakes ']);
