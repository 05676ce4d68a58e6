CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT, amount DECIMAL(10, 2), placed_at TIMESTAMP(3), note VARCHAR)
  WITH (KAFKA_TOPIC='shop.public.orders', VALUE_FORMAT='DEBEZIUM', TRANSACTION_TOPIC='shop.transaction');
CREATE TABLE accounts (id INT PRIMARY KEY, customer_id INT, balance DECIMAL(12, 2))
  WITH (KAFKA_TOPIC='shop.public.accounts', VALUE_FORMAT='DEBEZIUM', TRANSACTION_TOPIC='shop.transaction');
CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR)
  WITH (KAFKA_TOPIC='shop.public.customers', VALUE_FORMAT='DEBEZIUM');
CREATE TABLE dumped (id INT PRIMARY KEY, customer_id INT, amount DECIMAL(10, 2))
  WITH (PATH='../flink-changelog-connectors/src/test/resources/debezium/schemas_false.jsonl',
        KAFKA_TOPIC='shop.public.orders', VALUE_FORMAT='DEBEZIUM', TRANSACTION_TOPIC='shop.transaction');
CREATE TABLE dumped_loose (id INT PRIMARY KEY, name VARCHAR)
  WITH (PATH='../flink-changelog-connectors/src/test/resources/debezium/schemas_false.jsonl',
        KAFKA_TOPIC='shop.public.customers', VALUE_FORMAT='DEBEZIUM');
CREATE STREAM visits (customer_id BIGINT, order_id INT) WITH (KAFKA_TOPIC='uids-visits', VALUE_FORMAT='JSON');

CREATE STREAM uids_named AS SELECT v.order_id, c.name FROM visits v LEFT JOIN customers c ON v.customer_id = c.id;
CREATE STREAM uids_priced AS SELECT v.customer_id, o.amount FROM visits v JOIN orders o ON v.order_id = o.id;
CREATE TABLE uids_spend AS SELECT c.name, SUM(o.amount) AS total FROM orders o JOIN customers c ON o.customer_id = c.id GROUP BY c.name;
CREATE TABLE uids_covered AS
  SELECT o.id FROM orders o WHERE o.amount <= (SELECT SUM(balance) FROM accounts a WHERE a.customer_id = o.customer_id);
CREATE TABLE dumped_spend AS SELECT d.id, c.name FROM dumped d LEFT JOIN dumped_loose c ON d.customer_id = c.id;
