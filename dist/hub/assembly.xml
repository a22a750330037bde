<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <!-- Confluent Hub's layout. Paths are relative to the module that is being built. -->
  <id>hub</id>
  <formats>
    <format>zip</format>
  </formats>
  <componentDescriptors>
    <componentDescriptor>../hub/libraries.xml</componentDescriptor>
  </componentDescriptors>
  <fileSets>
    <fileSet>
      <directory>../hub</directory>
      <outputDirectory>.</outputDirectory>
      <filtered>true</filtered>
      <includes>
        <include>manifest.json</include>
        <include>doc/README.md</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>../hub/assets</directory>
      <outputDirectory>assets</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>etc</directory>
    </fileSet>
  </fileSets>
</assembly>
