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

  <artifactId>distributary-source</artifactId>
  <packaging>pom</packaging>
  <name>Distributary MySQL Source</name>
  <description>Publishes MySQL tables and views to Kafka, with snapshots from which a new copy can be built at any time.</description>

  <properties>
    <hub.name>source</hub.name>
    <hub.type>source</hub.type>
    <hub.store>mysql</hub.store>
    <hub.guarantee>at_least_once</hub.guarantee>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.distributary</groupId>
      <artifactId>distributary-connector-source</artifactId>
    </dependency>
  </dependencies>
</project>
