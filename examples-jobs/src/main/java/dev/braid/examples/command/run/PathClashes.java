package dev.braid.examples.command.run;

import dev.braid.connect.file.internal.Location;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;

/** Keeps a run from overwriting its input, reading its own output, or writing two things to one place. */
public final class PathClashes {
    private PathClashes() {}

    /**
     * Both maps are from flag to path.
     *
     * @throws IllegalArgumentException naming the two flags that clash
     */
    public static void refuse(Map<String, String> read, Map<String, String> written) throws IOException {
        Map<String, String> flagOfPlace = new HashMap<>();
        for (Map.Entry<String, String> output : written.entrySet()) {
            if (output.getValue().isBlank()) {
                throw new IllegalArgumentException("the path of " + output.getKey() + " is empty");
            }
            String place = place(output.getValue());
            for (Map.Entry<String, String> input : read.entrySet()) {
                if (place.startsWith(place(input.getValue()))) {
                    throw new IllegalArgumentException(output.getKey() + " " + output.getValue()
                            + " would write into the input of " + input.getKey() + "; choose another path");
                }
            }
            String other = flagOfPlace.put(place, output.getKey());
            if (other != null) {
                throw new IllegalArgumentException(other + " and " + output.getKey() + " need different paths");
            }
        }
    }

    /** One spelling for each place, through any symbolic links, with a final slash. */
    private static String place(String path) throws IOException {
        if (KafkaAddresses.names(path)) {
            return path + "/";
        }
        URI uri = Location.resolve(path).toUri();
        String place = "file".equals(uri.getScheme()) ? new File(uri.getPath()).getCanonicalPath() : uri.toString();
        return place.endsWith("/") ? place : place + "/";
    }
}
