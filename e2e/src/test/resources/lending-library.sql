-- A lending library's database, with the traits of real applications' schemas.
SET sql_mode = '', foreign_key_checks = 0;

-- A cycle of foreign keys, small key types, and a spatial index.
CREATE TABLE branch (
  id TINYINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  head_id SMALLINT UNSIGNED NOT NULL UNIQUE,
  place GEOMETRY NOT NULL,
  opens TIME DEFAULT '09:00:00',
  touched TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  SPATIAL KEY by_place (place),
  FOREIGN KEY (head_id) REFERENCES reader (id) ON UPDATE CASCADE
) CHARSET = utf8mb3;

CREATE TABLE reader (
  id SMALLINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  branch_id TINYINT UNSIGNED NOT NULL,
  sponsor_id SMALLINT UNSIGNED,
  login VARCHAR(60) NOT NULL DEFAULT '',
  token CHAR(32) COLLATE utf8mb4_bin,
  photo MEDIUMBLOB,
  active BOOLEAN NOT NULL DEFAULT TRUE,
  joined DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00',
  UNIQUE KEY one_login (login, branch_id),
  FOREIGN KEY (branch_id) REFERENCES branch (id) ON UPDATE CASCADE,
  FOREIGN KEY (sponsor_id) REFERENCES reader (id) ON DELETE SET NULL
) CHARSET = utf8mb4 COLLATE = utf8mb4_unicode_520_ci;

CREATE TABLE book (
  id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY COMMENT 'The shelf''s number',
  title VARCHAR(255) NOT NULL,
  blurb TEXT,
  printed YEAR,
  audience ENUM ('all', 'teen', 'adult-18') DEFAULT 'all',
  extras SET ('map', 'large print', 'disc'),
  price DECIMAL(12, 4) NOT NULL DEFAULT 9.9900,
  cents BIGINT AS (price * 100) STORED,
  weight FLOAT,
  rating DOUBLE NOT NULL DEFAULT 0,
  details JSON,
  KEY by_title (title(191)),
  KEY by_cents (cents DESC, printed)
) CHARSET = utf8mb4 ROW_FORMAT = COMPACT;

-- Kept by triggers, in an engine without transactions, except on MySQL, whose GTIDs forbid that.
CREATE TABLE book_words (
  book_id INT UNSIGNED PRIMARY KEY,
  title VARCHAR(255) NOT NULL,
  blurb TEXT,
  FULLTEXT KEY words (title, blurb)
) ENGINE = MyISAM /*!80000 ENGINE = InnoDB */ CHARSET = utf8mb4;
CREATE TRIGGER book_added AFTER INSERT ON book FOR EACH ROW REPLACE book_words VALUES (NEW.id, NEW.title, NEW.blurb);
CREATE TRIGGER book_removed AFTER DELETE ON book FOR EACH ROW DELETE FROM book_words WHERE book_id = OLD.id;

-- Names that are keywords, and a key of three columns whose parts cascade.
CREATE TABLE `order` (
  reader_id SMALLINT UNSIGNED,
  book_id INT UNSIGNED,
  `from` DATE,
  `key` VARBINARY(16),
  `type` VARCHAR(30) NOT NULL DEFAULT 'loan',
  PRIMARY KEY (reader_id, book_id, `from`),
  FOREIGN KEY (reader_id) REFERENCES reader (id) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (book_id) REFERENCES book (id) ON DELETE CASCADE ON UPDATE CASCADE
);

-- A unique key and no primary key.
CREATE TABLE order_fee (
  reader_id SMALLINT UNSIGNED NOT NULL,
  book_id INT UNSIGNED NOT NULL,
  `from` DATE NOT NULL,
  amount DECIMAL(20, 6),
  UNIQUE KEY one_fee (book_id, reader_id, `from`),
  FOREIGN KEY (reader_id, book_id, `from`) REFERENCES `order` (reader_id, book_id, `from`) ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE migrations (version VARCHAR(255) NOT NULL, UNIQUE KEY one_version (version)) CHARSET = utf8mb3;

-- A unique key that allows nulls, and so is no key.
CREATE TABLE book_stock (
  book_id INT UNSIGNED NOT NULL,
  branch_id TINYINT UNSIGNED,
  copies SMALLINT NOT NULL DEFAULT 1,
  UNIQUE KEY one_stock (book_id, branch_id),
  FOREIGN KEY (book_id) REFERENCES book (id) ON DELETE CASCADE,
  FOREIGN KEY (branch_id) REFERENCES branch (id) ON DELETE SET NULL
);

-- No key and no index.
CREATE TABLE visit_log (at DATETIME(3), page LONGTEXT, seconds FLOAT, returning_reader BIT(1)) CHARSET = latin1;

-- An auto-increment column that is only indexed, in a table that lives in memory.
CREATE TABLE rank_tmp (n INT NOT NULL AUTO_INCREMENT, score DECIMAL(8, 2), KEY (n) USING BTREE, KEY (score) USING BTREE) ENGINE = MEMORY;

CREATE TABLE JOB_LOCKS (
  SCHEDULER VARCHAR(120),
  LOCK_NAME VARCHAR(40),
  HELD_SINCE BIGINT,
  PRIMARY KEY (SCHEDULER, LOCK_NAME)
);

CREATE VIEW open_orders AS SELECT reader_id, COUNT(*) AS n FROM `order` GROUP BY reader_id;
