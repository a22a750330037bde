CREATE TABLE products (
  id INT PRIMARY KEY,
  title VARCHAR(200) NOT NULL,
  brand VARCHAR(50) NOT NULL,
  on_sale BOOLEAN NOT NULL DEFAULT FALSE
) CHARACTER SET utf8mb4;

CREATE TABLE variants (
  id INT PRIMARY KEY,
  product_id INT NOT NULL,
  colour VARCHAR(20) NOT NULL,
  size VARCHAR(10) NOT NULL,
  price DECIMAL(8,2) NOT NULL,
  FOREIGN KEY (product_id) REFERENCES products (id) ON DELETE CASCADE
) CHARACTER SET utf8mb4;

INSERT INTO products VALUES
  (1, 'Running shoes', 'Swift', TRUE),
  (2, 'Walking boots', 'Ridge', FALSE),
  (3, 'Trail shoes', 'Ridge', FALSE);

INSERT INTO variants VALUES
  (1, 1, 'red', '42', 59.00),
  (2, 1, 'blue', '43', 89.00),
  (3, 2, 'red', '44', 120.00),
  (4, 2, 'black', '42', 70.00),
  (5, 3, 'red', '41', 75.50);
