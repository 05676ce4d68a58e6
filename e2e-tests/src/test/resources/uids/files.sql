CREATE STREAM orders (id INT, customer VARCHAR, amount DECIMAL(10, 2), `at` TIMESTAMP)
  WITH (PATH='src/test/resources/uids/orders.csv', TIMESTAMP='at');
CREATE STREAM refunds (id BIGINT, customer VARCHAR, amount DOUBLE, `at` TIMESTAMP)
  WITH (PATH='src/test/resources/uids/orders.csv', TIMESTAMP='at', DISORDER='10 SECONDS');
CREATE TABLE lines (id INT, customer VARCHAR, amount DECIMAL(10, 2))
  WITH (PATH='src/test/resources/uids/orders.csv');
CREATE TABLE customers (name VARCHAR PRIMARY KEY, land VARCHAR, born DATE, score DOUBLE)
  WITH (PATH='src/test/resources/uids/customers.jsonl');

CREATE STREAM looked_up AS SELECT o.id, c.land FROM orders o JOIN customers c ON o.customer = c.name;
CREATE STREAM refunded AS SELECT o.id, r.amount FROM orders o LEFT JOIN refunds r WITHIN 1 HOUR ON o.id = r.id;
CREATE STREAM movements AS SELECT customer FROM orders UNION ALL SELECT customer FROM refunds;

CREATE TABLE totals AS
  SELECT customer, COUNT(*) AS n, SUM(amount) AS total, AVG(amount) AS mean, MIN(id) AS low, MAX(amount) AS high,
         COUNT(DISTINCT id) AS ids, BOOL_OR(amount > 5) AS large
  FROM lines GROUP BY customer HAVING COUNT(*) > 1;
CREATE TABLE overall AS SELECT COUNT(*) AS n, SUM(score) AS score FROM customers;
CREATE TABLE hourly AS SELECT customer, COUNT(*) AS n FROM orders WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY customer;
CREATE TABLE daily AS SELECT COUNT(*) AS n FROM orders GROUP BY TUMBLE(`at`, INTERVAL '1' DAY);
CREATE TABLE lands AS SELECT DISTINCT land FROM customers;
CREATE TABLE best AS SELECT name, score FROM customers ORDER BY score DESC LIMIT 3;
CREATE TABLE ranked AS
  SELECT * FROM (SELECT name, land, ROW_NUMBER() OVER (PARTITION BY land ORDER BY score DESC) AS place FROM customers)
  WHERE place <= 2;
CREATE TABLE latest AS SELECT customer, id FROM orders QUALIFY ROW_NUMBER() OVER (PARTITION BY customer ORDER BY id DESC) = 1;

CREATE TABLE inner_pairs AS SELECT l.id, c.land FROM lines l JOIN customers c ON l.customer = c.name;
CREATE TABLE left_pairs AS SELECT l.id, c.land FROM lines l LEFT JOIN customers c ON l.customer = c.name AND l.amount > c.score;
CREATE TABLE right_pairs AS SELECT l.id, c.land FROM lines l RIGHT JOIN customers c ON l.customer = c.name;
CREATE TABLE full_pairs AS SELECT l.id, c.land FROM lines l FULL JOIN customers c ON l.amount = c.score;
CREATE TABLE null_pairs AS SELECT l.id, c.name FROM lines l JOIN customers c ON l.customer IS NOT DISTINCT FROM c.land;
CREATE TABLE all_pairs AS SELECT l.id, c.name FROM lines l, customers c WHERE l.amount < c.score;
CREATE TABLE three AS
  SELECT l.id, c.land, t.total FROM lines l JOIN customers c ON l.customer = c.name JOIN totals t ON t.customer = c.name;

CREATE TABLE either AS SELECT customer FROM lines UNION SELECT name FROM customers;
CREATE TABLE every_name AS SELECT customer, COUNT(*) AS n
  FROM (SELECT customer FROM orders UNION ALL SELECT customer FROM refunds UNION ALL SELECT name FROM customers) GROUP BY customer;
CREATE TABLE shared AS SELECT customer FROM lines INTERSECT SELECT name FROM customers;
CREATE TABLE strangers AS SELECT customer FROM lines EXCEPT SELECT name FROM customers;
CREATE TABLE surplus AS SELECT customer FROM lines EXCEPT ALL SELECT name FROM customers;

CREATE TABLE buyers AS SELECT name FROM customers c WHERE EXISTS (SELECT 1 FROM lines l WHERE l.customer = c.name);
CREATE TABLE idle AS SELECT name FROM customers WHERE name NOT IN (SELECT customer FROM lines);
CREATE TABLE active AS SELECT name FROM customers WHERE name IN (SELECT customer FROM lines WHERE amount > 1);
CREATE TABLE above AS SELECT id FROM lines WHERE amount > (SELECT AVG(amount) FROM lines);
CREATE TABLE spent AS SELECT name, (SELECT SUM(amount) FROM lines l WHERE l.customer = c.name) AS total FROM customers c;
CREATE TABLE twice AS
  WITH sums AS (SELECT customer, SUM(amount) AS total FROM lines GROUP BY customer),
       large AS (SELECT * FROM sums WHERE total > 10)
  SELECT a.customer, b.customer AS rival FROM sums a JOIN large b ON a.total = b.total;
CREATE TABLE constants AS SELECT n, COUNT(*) AS copies FROM (VALUES (1), (2), (2)) AS t (n) GROUP BY n;

CREATE TABLE ors AS SELECT DISTINCT id FROM lines WHERE id = 1 OR id = 2 OR customer = 'ann' OR amount BETWEEN 1 AND 2;
CREATE TABLE many_ors AS SELECT DISTINCT id FROM lines
  WHERE id = 1 OR id = 3 OR id = 5 OR id = 7 OR id = 9 OR id = 11 OR id = 13 OR id = 15 OR id = 17 OR id = 19 OR id = 21
     OR id = 23 OR id = 25 OR id = 27 OR id = 29 OR id = 31 OR id = 33 OR id = 35 OR id = 37 OR id = 39 OR id = 41;
CREATE TABLE listed AS SELECT DISTINCT id FROM lines WHERE id IN (1, 2, 3) AND customer NOT IN ('a', 'b') AND NOT (id > 7 AND amount < 3);
CREATE TABLE or_join AS SELECT l.id, c.name FROM lines l JOIN customers c ON l.customer = c.name OR l.customer = c.land;
CREATE TABLE likes AS SELECT DISTINCT name FROM customers
  WHERE name LIKE 'a%n_' OR land NOT LIKE '%!%%' ESCAPE '!' OR name LIKE land OR name ILIKE 'B%' OR name SIMILAR TO '(a|b)+';
CREATE TABLE computed AS
  SELECT UCASE(name) AS label, CASE WHEN score > 1 THEN 'high' WHEN score IS NULL THEN 'none' ELSE 'low' END AS band,
         MAX(SUBSTRING(name, 1, 2) || COALESCE(land, '?')) AS code, SUM(CAST(score AS DECIMAL(8, 3)) / 3) AS third,
         MIN(EXTRACT(YEAR FROM born)) AS since, MAX(REGEXP_EXTRACT(name, '[a-z]+')) AS word
  FROM customers GROUP BY UCASE(name), CASE WHEN score > 1 THEN 'high' WHEN score IS NULL THEN 'none' ELSE 'low' END;
SELECT land, COUNT(*) AS n FROM customers GROUP BY land ORDER BY n;
