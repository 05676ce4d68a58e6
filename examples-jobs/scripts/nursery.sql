-- Streaming ETL: a plant nursery's orders, with the customer and the price from Debezium, joined to their parcels.
CREATE TABLE prices (plant VARCHAR PRIMARY KEY, cents INT)
  WITH (KAFKA_TOPIC='nursery.public.prices', VALUE_FORMAT='DEBEZIUM');

-- Change events can also be read as they are, as ksqlDB reads them.
CREATE STREAM customer_changes (op VARCHAR, after STRUCT<id INT, name VARCHAR, town VARCHAR>)
  WITH (KAFKA_TOPIC='nursery.public.customers', VALUE_FORMAT='JSON');

CREATE TABLE customers AS
  SELECT after->id AS id, LATEST_BY_OFFSET(after->name) AS name, LATEST_BY_OFFSET(after->town) AS town
  FROM customer_changes
  WHERE op <> 'd'
  GROUP BY after->id
  EMIT CHANGES;

CREATE STREAM orders (id INT, customer INT, plant VARCHAR, pots INT)
  WITH (KAFKA_TOPIC='nursery-orders', VALUE_FORMAT='JSON', PARTITIONS=1);

CREATE STREAM parcels (order_id INT, carrier VARCHAR)
  WITH (KAFKA_TOPIC='nursery-parcels', VALUE_FORMAT='DELIMITED', PARTITIONS=1);

CREATE STREAM priced AS
  SELECT o.id AS id, c.name, c.town, o.pots * p.cents AS cents
  FROM orders o
  JOIN customers c ON o.customer = c.id
  JOIN prices FOR SYSTEM_TIME AS OF o.ROWTIME AS p ON o.plant = p.plant
  PARTITION BY id
  EMIT CHANGES;

CREATE STREAM sent WITH (KAFKA_TOPIC='nursery-sent') AS
  SELECT o.id, o.name, o.town, o.cents, p.carrier
  FROM priced o JOIN parcels p WITHIN 7 DAYS ON o.id = p.order_id
  EMIT CHANGES;

CREATE TABLE sales AS
  SELECT town, SUM(cents) AS cents, COUNT_DISTINCT(name) AS customers FROM sent GROUP BY town EMIT CHANGES;
