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

  <artifactId>distributary-dist</artifactId>
  <packaging>pom</packaging>
  <description>The release archives. Each module here writes one to dist/target.</description>

  <modules>
    <module>source</module>
    <module>sink-mysql</module>
    <module>sink-redis</module>
    <module>sink-es</module>
    <module>cli</module>
  </modules>

  <properties>
    <archive.descriptor>../hub/assembly.xml</archive.descriptor>
    <archive.folder>${project.basedir}/../target</archive.folder>
    <archive.name>${project.artifactId}-${project.version}</archive.name>
  </properties>

  <profiles>
    <!-- Active in the modules, and not here. -->
    <profile>
      <id>archive</id>
      <activation>
        <file>
          <exists>../hub</exists>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>single</goal>
                </goals>
                <configuration>
                  <descriptors>
                    <descriptor>${archive.descriptor}</descriptor>
                  </descriptors>
                  <outputDirectory>${archive.folder}</outputDirectory>
                  <finalName>${archive.name}</finalName>
                  <appendAssemblyId>false</appendAssemblyId>
                  <attach>false</attach>
                  <recompressZippedFiles>false</recompressZippedFiles>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.2.0</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <checksum file="${archive.folder}/${archive.name}.zip" algorithm="SHA-512"
                              fileext=".sha512" format="MD5SUM" forceoverwrite="true"/>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
