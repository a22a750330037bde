<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.distributary</groupId>
  <artifactId>download</artifactId>
  <version>0</version>
  <dependencies>%s</dependencies>
</project>
