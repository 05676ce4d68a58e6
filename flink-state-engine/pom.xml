<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.braid</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>flink-state-engine</artifactId>
  <name>Braid: state engine</name>
  <description>The one operator and the paged state under all of Braid's joins, tables and views</description>

  <properties>
    <publish.skip>false</publish.skip>
    <doclint.packages>-dev.braid.engine,-dev.braid.engine.*</doclint.packages>
  </properties>
</project>
