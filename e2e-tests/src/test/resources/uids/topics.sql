CREATE STREAM clicks (id BIGINT KEY, who VARCHAR, page VARCHAR, price DECIMAL(10, 2))
  WITH (KAFKA_TOPIC='uids-clicks', VALUE_FORMAT='JSON');
CREATE STREAM buys (id INT, who VARCHAR, made BIGINT)
  WITH (KAFKA_TOPIC='uids-buys', VALUE_FORMAT='DELIMITED', TIMESTAMP='made', DISORDER='1 MINUTE');
CREATE TABLE people (who VARCHAR PRIMARY KEY, land VARCHAR) WITH (KAFKA_TOPIC='uids-people', VALUE_FORMAT='JSON');
CREATE TABLE prices (page VARCHAR PRIMARY KEY, price DECIMAL(12, 4) PRIMARY KEY, label VARCHAR)
  WITH (KAFKA_TOPIC='uids-prices', VALUE_FORMAT='JSON', KEY_FORMAT='JSON');

CREATE STREAM uids_filtered AS SELECT id, page FROM clicks WHERE page LIKE '/shop/%' OR who = 'ann' PARTITION BY page;
CREATE STREAM uids_lookup AS SELECT c.id, p.land FROM clicks c JOIN people p ON c.who = p.who WHERE p.land <> 'SE';
CREATE STREAM uids_two_lookups AS SELECT c.id, p.land, r.label
  FROM clicks c LEFT JOIN people p ON c.who = p.who LEFT JOIN prices r ON c.page = r.page AND c.price = r.price;
CREATE STREAM uids_within AS SELECT c.page, b.made FROM clicks c JOIN buys b WITHIN 1 HOUR ON c.id = b.id;
CREATE STREAM uids_within_left AS SELECT c.page, b.made
  FROM clicks c LEFT JOIN buys b WITHIN (0 SECONDS, 1 HOUR) GRACE PERIOD 1 MINUTE ON c.who = b.who AND b.id > c.id;
CREATE STREAM uids_within_full AS SELECT c.page, b.made FROM clicks c FULL JOIN buys b WITHIN 5 MINUTES ON c.who = b.who;
CREATE STREAM uids_union AS SELECT who FROM clicks UNION ALL SELECT who FROM buys;
CREATE STREAM uids_union_lookup AS SELECT u.who, p.land
  FROM (SELECT who FROM clicks UNION ALL SELECT who FROM buys) u JOIN people p ON u.who = p.who;
CREATE STREAM uids_union_within AS SELECT u.who, b.made FROM uids_union u JOIN buys b WITHIN 1 HOUR ON u.who = b.who;

CREATE TABLE uids_counts WITH (KAFKA_TOPIC='uids-counts', PARTITIONS=1) AS SELECT who, COUNT(*) AS n FROM clicks GROUP BY who;
CREATE STREAM uids_view_lookup AS SELECT b.id, n.n FROM buys b LEFT JOIN uids_counts n ON b.who = n.who;
CREATE TABLE uids_windows AS
  SELECT p.land, COUNT(*) AS n FROM clicks c JOIN people p ON c.who = p.who WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY p.land;
CREATE TABLE uids_within_counts AS SELECT page, COUNT(*) AS n FROM uids_within GROUP BY page;
CREATE TABLE uids_tables AS SELECT p.who, r.label FROM people p JOIN prices r ON p.land = r.page;
