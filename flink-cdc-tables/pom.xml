<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.braid</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>flink-cdc-tables</artifactId>
  <name>Braid: Flink CDC</name>
  <description>Tables fed by Flink CDC's sources</description>

  <properties>
    <publish.skip>false</publish.skip>
    <doclint.packages>-dev.braid.connect.cdc.internal</doclint.packages>
    <!-- Tests named *DatabaseTest start servers. -->
    <unrun.tests>**/*DatabaseTest.java</unrun.tests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.braid</groupId>
      <artifactId>flink-state-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.braid</groupId>
      <artifactId>flink-changelog-table</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.braid</groupId>
      <artifactId>flink-changelog-connectors</artifactId>
      <version>${project.version}</version>
    </dependency>

    <!--
      Flink CDC replaces some of Debezium's classes, so its jars must come before Debezium's. What this one would bring
      is Debezium's embedded engine, which the sources do not use, with Kafka Connect's server and an old Jetty.
    -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-debezium</artifactId>
      <version>${flink.cdc.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-mysql-cdc</artifactId>
      <version>${flink.cdc.version}</version>
      <exclusions>
        <!-- MySQL's driver is under the GPL, so a job adds it itself. -->
        <exclusion>
          <groupId>mysql</groupId>
          <artifactId>mysql-connector-java</artifactId>
        </exclusion>
        <!-- These serve Flink CDC's pipelines and older sources, and replace classes of Flink and of Calcite. -->
        <exclusion>
          <groupId>org.apache.flink</groupId>
          <artifactId>flink-cdc-runtime</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.flink</groupId>
          <artifactId>flink-cdc-flink2-compat</artifactId>
        </exclusion>
        <!-- See the unpacking below. -->
        <exclusion>
          <groupId>org.apache.flink</groupId>
          <artifactId>flink-shaded-guava</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-postgres-cdc</artifactId>
      <version>${flink.cdc.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.flink</groupId>
          <artifactId>flink-cdc-runtime</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.flink</groupId>
          <artifactId>flink-cdc-flink2-compat</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.flink</groupId>
          <artifactId>flink-shaded-guava</artifactId>
        </exclusion>
      </exclusions>
    </dependency>

    <!-- The driver that Flink CDC brings cannot be kept from confirming the slot at each keep-alive. -->
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>${postgresql.version}</version>
    </dependency>

    <!-- Kafka Connect's data classes at the version of Kafka's client. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-json</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>

    <!-- Flink's distribution has these in lib/. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-base</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-files</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-common</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>dev.braid</groupId>
      <artifactId>flink-join-operators</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.braid</groupId>
      <artifactId>test-databases</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
      <version>${mysql.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!--
          Flink CDC needs the package guava31 and Flink needs guava33. They are two versions of one artifact, of which
          Maven would put only one on a class path, so this jar carries the older package.
        -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>generate-resources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.flink</groupId>
                  <artifactId>flink-shaded-guava</artifactId>
                  <version>${flink.cdc.guava.version}</version>
                  <fileMappers>
                    <fileMapper implementation="org.codehaus.plexus.components.io.filemappers.RegExpFileMapper">
                      <pattern>^META-INF/</pattern>
                      <replacement>META-INF/licenses/flink-shaded-guava/</replacement>
                    </fileMapper>
                  </fileMappers>
                </artifactItem>
              </artifactItems>
              <includes>org/**,META-INF/NOTICE,META-INF/LICENSE</includes>
              <outputDirectory>${project.build.outputDirectory}</outputDirectory>
              <overWriteReleases>true</overWriteReleases>
              <silent>true</silent>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>${unrun.tests}</exclude>
            <exclude>**/*$*</exclude>
          </excludes>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Adds the runs on PostgreSQL and MariaDB, whose programs are in $BRAID_POSTGRES_BIN and $BRAID_MARIADB_BIN. -->
      <id>databases</id>
      <properties>
        <unrun.tests>none</unrun.tests>
      </properties>
    </profile>
  </profiles>
</project>
