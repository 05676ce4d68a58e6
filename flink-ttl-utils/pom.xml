<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.braid</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>flink-ttl-utils</artifactId>
  <name>Braid: time and expiry</name>
  <description>Retention, TTL state and RocksDB settings</description>

  <properties>
    <publish.skip>false</publish.skip>
    <doclint.packages>-dev.braid.ttl.internal.*,-dev.braid.ttl.spi</doclint.packages>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.braid</groupId>
      <artifactId>flink-state-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
