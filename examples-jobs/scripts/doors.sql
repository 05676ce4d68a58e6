-- Anomaly detection: badges that are refused at many doors within a minute, and each badge's visits.
CREATE STREAM swipes (badge VARCHAR KEY, door VARCHAR, opened BOOLEAN, swiped VARCHAR)
  WITH (KAFKA_TOPIC='swipes', VALUE_FORMAT='JSON', PARTITIONS=1,
        TIMESTAMP='swiped', TIMESTAMP_FORMAT='yyyy-MM-dd''T''HH:mm:ss');

CREATE TABLE suspects WITH (KAFKA_TOPIC='door-suspects') AS
  SELECT badge, COLLECT_LIST(door) AS doors, TIMESTAMPTOSTRING(WINDOWSTART, 'HH:mm:ss', 'UTC') AS since
  FROM swipes
  WINDOW HOPPING (SIZE 1 MINUTE, ADVANCE BY 30 SECONDS, RETENTION 7 DAYS, GRACE PERIOD 10 SECONDS)
  WHERE NOT opened
  GROUP BY badge
  HAVING COUNT_DISTINCT(door) >= 3
  EMIT FINAL;

CREATE TABLE visits AS
  SELECT badge, COUNT(*) AS swipes, (WINDOWEND - WINDOWSTART) / 1000 AS seconds
  FROM swipes
  WINDOW SESSION (30 MINUTES, RETENTION 1 DAY)
  GROUP BY badge
  EMIT CHANGES;
