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

  <artifactId>distributary-cli-archive</artifactId>
  <packaging>pom</packaging>
  <description>The operator's commands with their launcher, and the files for Prometheus.</description>

  <properties>
    <archive.descriptor>assembly.xml</archive.descriptor>
    <archive.name>distributary-cli-${project.version}</archive.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.distributary</groupId>
      <artifactId>distributary-cli</artifactId>
    </dependency>
    <!-- No worker provides these here. The commands read no records, so they need no compression. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>javax.ws.rs</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.github.luben</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>at.yawk.lz4</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.xerial.snappy</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
