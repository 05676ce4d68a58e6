-- A receipt for each order, from the sample topics of ./braid broker. This is plain Flink SQL.
-- Run it with OrderReceipts, or with sql-client.sh -f once braid-flink-sql.jar is in Flink's lib folder.

SET 'pipeline.name' = 'Order receipts';
SET 'state.backend.type' = 'rocksdb';
-- Checkpoints go to the cluster's execution.checkpointing.dir. Without one they fail once state passes 5 MB.
SET 'execution.checkpointing.interval' = '30 s';
SET 'execution.checkpointing.incremental' = 'true';
-- A silent partition would otherwise hold back every result that waits for the watermark.
SET 'table.exec.source.idle-timeout' = '1 min';
-- An order's changes all come from one subtask, in order, so the sink needs no state to sort them out.
SET 'table.exec.sink.upsert-materialize' = 'NONE';

CREATE TABLE orders (
  id BIGINT,
  customer_id BIGINT,
  placed_at TIMESTAMP_LTZ(3),
  WATERMARK FOR placed_at AS placed_at - INTERVAL '5' SECOND
) WITH (
  'connector' = 'kafka',
  'topic' = 'orders',
  'properties.bootstrap.servers' = '127.0.0.1:9092',
  'scan.startup.mode' = 'earliest-offset',
  'format' = 'json',
  'json.timestamp-format.standard' = 'ISO-8601'
);

CREATE TABLE payments (
  order_id BIGINT,
  cents BIGINT,
  currency STRING,
  paid_at TIMESTAMP_LTZ(3),
  WATERMARK FOR paid_at AS paid_at - INTERVAL '5' SECOND
) WITH (
  'connector' = 'kafka',
  'topic' = 'payments',
  'properties.bootstrap.servers' = '127.0.0.1:9092',
  'scan.startup.mode' = 'earliest-offset',
  'format' = 'json',
  'json.timestamp-format.standard' = 'ISO-8601'
);

CREATE TABLE rate_changes (
  currency STRING,
  euros DECIMAL(10, 4),
  valid_from TIMESTAMP_LTZ(3),
  WATERMARK FOR valid_from AS valid_from - INTERVAL '5' SECOND
) WITH (
  'connector' = 'kafka',
  'topic' = 'rates',
  'properties.bootstrap.servers' = '127.0.0.1:9092',
  'scan.startup.mode' = 'earliest-offset',
  'format' = 'json',
  'json.timestamp-format.standard' = 'ISO-8601'
);

-- Debezium's topic is read as upserts, since its updates do not have the old row, which debezium-json needs.
CREATE TABLE customers (
  id BIGINT,
  `after` ROW<name STRING>,
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector' = 'upsert-kafka',
  'topic' = 'shop.public.customers',
  'properties.bootstrap.servers' = '127.0.0.1:9092',
  'key.format' = 'json',
  'value.format' = 'json',
  'value.fields-include' = 'EXCEPT_KEY'
);

CREATE TABLE receipts (
  order_id BIGINT,
  customer STRING,
  euros DECIMAL(12, 2),
  PRIMARY KEY (order_id) NOT ENFORCED
) WITH (
  'connector' = 'upsert-kafka',
  'topic' = 'receipts',
  'properties.bootstrap.servers' = '127.0.0.1:9092',
  'key.format' = 'json',
  'value.format' = 'json'
);

CREATE TABLE console (order_id BIGINT, customer STRING, euros DECIMAL(12, 2)) WITH ('connector' = 'print');

-- The topic has no keys, so a currency's rates lie in several partitions. An OVER window puts them in order of time.
-- Without it, the next view would drop a rate that is read after a newer one.
CREATE VIEW ordered_rates AS
SELECT currency, valid_from, LAST_VALUE(euros) OVER (PARTITION BY currency ORDER BY valid_from) AS euros
FROM rate_changes;

CREATE VIEW rates AS
SELECT currency, euros, valid_from
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY currency ORDER BY valid_from DESC) AS age FROM ordered_rates)
WHERE age = 1;

-- A temporal join: each payment at the rate of its time.
CREATE VIEW priced_payments AS
SELECT p.order_id, p.paid_at, CAST(p.cents * r.euros * 0.01 AS DECIMAL(12, 2)) AS euros
FROM payments p
LEFT JOIN rates FOR SYSTEM_TIME AS OF p.paid_at AS r ON r.currency = p.currency;

-- A left interval join: an order that is not paid within 15 minutes has no amount.
CREATE VIEW settled_orders AS
SELECT o.id, o.customer_id, p.euros
FROM orders o
LEFT JOIN priced_payments p
  ON p.order_id = o.id AND p.paid_at BETWEEN o.placed_at AND o.placed_at + INTERVAL '15' MINUTE;

-- A regular join: for 30 days, a receipt follows changes of its customer. Customers are kept for ever.
CREATE VIEW named_orders AS
SELECT /*+ STATE_TTL('o' = '30d', 'c' = '0d') */ o.id, c.`after`.name AS customer, o.euros
FROM settled_orders o
LEFT JOIN customers c ON c.id = o.customer_id;

EXECUTE STATEMENT SET BEGIN
  INSERT INTO receipts SELECT * FROM named_orders;
  INSERT INTO console SELECT * FROM named_orders;
END;
