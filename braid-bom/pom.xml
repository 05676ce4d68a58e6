<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.braid</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>braid-bom</artifactId>
  <packaging>pom</packaging>
  <name>Braid: BOM</name>
  <description>The versions of Braid's libraries, the Kafka connector and Jackson for a job on Flink 2</description>

  <properties>
    <publish.skip>false</publish.skip>
    <publish.dependencies>remove</publish.dependencies>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-state-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-ttl-utils</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-changelog-table</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-join-operators</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <!-- The test driver. -->
        <groupId>dev.braid</groupId>
        <artifactId>flink-join-operators</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-sql-joins</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-state-reader</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-changelog-connectors</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-schema-registry</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-cdc-tables</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-zsets</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-view-server</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.braid</groupId>
        <artifactId>flink-materialized-views</artifactId>
        <version>${project.version}</version>
      </dependency>

      <dependency>
        <groupId>org.apache.flink</groupId>
        <artifactId>flink-connector-kafka</artifactId>
        <version>${flink.kafka.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.kafka</groupId>
        <artifactId>kafka-clients</artifactId>
        <version>${kafka.version}</version>
      </dependency>
      <dependency>
        <!-- Without it, a job that names the Kafka connector or Avro before Braid gets their older Jackson. -->
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>${jackson.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
