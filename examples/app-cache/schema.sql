CREATE TABLE users (
  id BIGINT PRIMARY KEY,
  email VARCHAR(200) NOT NULL UNIQUE,
  name VARCHAR(100) NOT NULL,
  team VARCHAR(40) NOT NULL,
  points INT,
  password_hash CHAR(60)
) CHARSET = utf8mb4;
