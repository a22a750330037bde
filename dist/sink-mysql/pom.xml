<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.distributary</groupId>
    <artifactId>distributary-dist</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>distributary-sink-mysql</artifactId>
  <packaging>pom</packaging>
  <name>Distributary MySQL Sink</name>
  <description>Keeps a copy of Kafka topics in MySQL or MariaDB, and applies each record exactly once.</description>

  <properties>
    <hub.name>sink-mysql</hub.name>
    <hub.type>sink</hub.type>
    <hub.store>mysql</hub.store>
    <hub.guarantee>exactly_once</hub.guarantee>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.distributary</groupId>
      <artifactId>distributary-connector-sink-mysql</artifactId>
    </dependency>
  </dependencies>
</project>
