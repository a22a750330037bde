CREATE TABLE specimens (
  id BIGINT UNSIGNED PRIMARY KEY,
  a_tinyint TINYINT, a_flag TINYINT(1), a_smallint SMALLINT, a_mediumint MEDIUMINT, an_int INT,
  a_bigint BIGINT, a_tiny_unsigned TINYINT UNSIGNED, a_small_unsigned SMALLINT UNSIGNED,
  a_medium_unsigned MEDIUMINT UNSIGNED, an_int_unsigned INT UNSIGNED, a_big_unsigned BIGINT UNSIGNED,
  a_price DECIMAL(6,2), a_decimal DECIMAL(65,30), a_float FLOAT, a_double DOUBLE,
  a_bit BIT(1), nine_bits BIT(9), all_bits BIT(64),
  a_year YEAR, a_date DATE, a_time TIME, a_fine_time TIME(6),
  a_datetime DATETIME, a_milli_datetime DATETIME(3), a_fine_datetime DATETIME(6),
  a_timestamp TIMESTAMP NULL, a_fine_timestamp TIMESTAMP(6) NULL,
  a_char CHAR(3), a_varchar VARCHAR(20), a_tinytext TINYTEXT, a_text TEXT, a_mediumtext MEDIUMTEXT,
  a_longtext LONGTEXT, a_binary BINARY(4), a_varbinary VARBINARY(9), a_tinyblob TINYBLOB, a_blob BLOB,
  a_mediumblob MEDIUMBLOB, a_longblob LONGBLOB,
  an_enum ENUM('new', 'paid'), a_set SET('gift', 'fragile'), a_json JSON,
  a_geometry GEOMETRY, a_point POINT, a_line LINESTRING, a_polygon POLYGON, some_points MULTIPOINT,
  some_lines MULTILINESTRING, some_polygons MULTIPOLYGON, a_collection GEOMETRYCOLLECTION,
  with_default INT DEFAULT 7
) CHARACTER SET utf8mb4;

INSERT INTO specimens VALUES (
  1,
  -128, 1, -32768, -8388608, -2147483648,
  -9223372036854775808, 255, 65535,
  16777215, 4294967295, 9223372036854775807,
  12.34, -99999999999999999999999999999999999.999999999999999999999999999999, 1.1, 1.7976931348623157e308,
  1, 341, 18446744073709551615,
  2155, '1000-01-01', '-838:59:59', '-00:00:01.000001',
  '1000-01-01 00:00:00', '9999-12-31 23:59:59.999', '1969-12-31 23:59:59.123456',
  '2026-03-01 16:00:00', '2026-03-01 16:00:00.12',
  'a', 'it''s "quoted"', '', '東京 😀', 'two\nlines',
  'BNI=', x'01020304', x'ff00', x'', x'00',
  x'0102', x'010203',
  'paid', 'gift,fragile', '{"a": [1, 2.5, null]}',
  ST_GeomFromText('POINT(1 2)', 3857), POINT(3, 4), ST_GeomFromText('LINESTRING(0 0, 1 1)'),
  ST_GeomFromText('POLYGON((0 0, 0 1, 1 1, 0 0))'), ST_GeomFromText('MULTIPOINT(0 0, 1 1)'),
  ST_GeomFromText('MULTILINESTRING((0 0, 1 1))'), ST_GeomFromText('MULTIPOLYGON(((0 0, 0 1, 1 1, 0 0)))'),
  ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 2))'),
  8
);

INSERT INTO specimens (id) VALUES (2), (3);
