<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.distributary</groupId>
    <artifactId>distributary-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>distributary-e2e</artifactId>
  <description>Tests of the archives in a real worker.</description>

  <properties>
    <test.jvms>2</test.jvms>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.distributary</groupId>
      <artifactId>distributary-harness</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.distributary</groupId>
      <artifactId>distributary-protocol</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
