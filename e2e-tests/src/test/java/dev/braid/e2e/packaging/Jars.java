package dev.braid.e2e.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Looks inside jars. */
final class Jars {
    private Jars() {}

    /** The names of its files, without its folders. */
    static List<String> entries(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                    .filter(entry -> !entry.isDirectory())
                    .map(ZipEntry::getName)
                    .toList();
        }
    }

    static List<String> classes(Path jar) throws IOException {
        return entries(jar).stream().filter(name -> name.endsWith(".class")).toList();
    }

    static String text(Path jar, String name) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            ZipEntry entry = zip.getEntry(name);
            assertThat(entry).as("%s in %s", name, jar).isNotNull();
            return new String(zip.getInputStream(entry).readAllBytes(), UTF_8);
        }
    }

    static void assertHasBraidsLicenseAndNotice(Path jar) throws IOException {
        for (String name : List.of("LICENSE", "NOTICE")) {
            assertThat(text(jar, "META-INF/" + name))
                    .as("%s in %s", name, jar)
                    .isEqualTo(Files.readString(Build.ROOT.resolve(name)));
        }
    }
}
