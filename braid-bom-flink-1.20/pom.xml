<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.braid</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>braid-bom-flink-1.20</artifactId>
  <packaging>pom</packaging>
  <name>Braid: BOM for Flink 1.20</name>
  <description>The versions of Braid's libraries, the Kafka connector and Jackson for a job on Flink 1.20</description>

  <properties>
    <publish.skip>false</publish.skip>
    <publish.dependencies>remove</publish.dependencies>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.apache.flink</groupId>
        <artifactId>flink-connector-kafka</artifactId>
        <version>${flink-1.20.kafka.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.kafka</groupId>
        <artifactId>kafka-clients</artifactId>
        <version>${flink-1.20.kafka.client.version}</version>
      </dependency>
      <dependency>
        <!-- Everything else. The entries above win over those of an imported BOM. -->
        <groupId>dev.braid</groupId>
        <artifactId>braid-bom</artifactId>
        <version>${project.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
