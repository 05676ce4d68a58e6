<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.braid</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>braid-archive</artifactId>
  <packaging>pom</packaging>
  <name>Braid: archive of the command</name>
  <description>The braid command with Flink, as a tar.gz for a machine that has only Java</description>

  <properties>
    <publish.skip>false</publish.skip>
    <publish.dependencies>remove</publish.dependencies>
  </properties>

  <dependencies>
    <dependency>
      <!-- It builds the jars that the archive holds. -->
      <groupId>dev.braid</groupId>
      <artifactId>examples-jobs</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- Makes target/braid-VERSION.tar.gz. -->
      <id>distribution</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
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
                    <descriptor>src/assembly/archive.xml</descriptor>
                  </descriptors>
                  <finalName>braid-${project.version}</finalName>
                  <appendAssemblyId>false</appendAssemblyId>
                  <tarLongFileMode>posix</tarLongFileMode>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
