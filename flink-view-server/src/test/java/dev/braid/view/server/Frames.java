package dev.braid.view.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;

/** An HTTP/2 connection with prior knowledge, which shows each frame and opens no window unless it is told to. */
final class Frames implements AutoCloseable {
    private static final int DATA = 0;
    private static final int HEADERS = 1;
    private static final int RESET = 3;
    private static final int SETTINGS = 4;
    private static final int WINDOW_UPDATE = 8;
    private static final int END_STREAM = 1;
    private static final int END_HEADERS = 4;

    private final Socket socket;
    private final DataInputStream in;
    private int lastStream = -1;

    record Data(int stream, String text, boolean last) {}

    Frames(ViewServer server) throws IOException {
        socket = new Socket(server.uri().getHost(), server.uri().getPort());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(100_000);
        in = new DataInputStream(socket.getInputStream());
        socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(UTF_8));
        send(SETTINGS, 0, 0, new byte[0]);
    }

    /** Returns the stream's number. */
    int post(String host, String path, String body) throws IOException {
        ByteArrayOutputStream headers = new ByteArrayOutputStream();
        List<String> texts = List.of(":method", "POST", ":scheme", "http", ":authority", host, ":path", path);
        for (int i = 0; i < texts.size(); i++) {
            if (i % 2 == 0) {
                // A header that is spelled out, and not indexed.
                headers.write(0);
            }
            headers.write(texts.get(i).length());
            headers.writeBytes(texts.get(i).getBytes(UTF_8));
        }
        lastStream += 2;
        send(HEADERS, END_HEADERS, lastStream, headers.toByteArray());
        send(DATA, END_STREAM, lastStream, body.getBytes(UTF_8));
        return lastStream;
    }

    void cancel(int stream) throws IOException {
        send(RESET, 0, stream, ByteBuffer.allocate(4).putInt(8).array());
    }

    void allow(int stream, int bytes) throws IOException {
        for (int each : List.of(0, stream)) {
            send(WINDOW_UPDATE, 0, each, ByteBuffer.allocate(4).putInt(bytes).array());
        }
    }

    Data next() throws IOException {
        while (true) {
            int lengthAndType = in.readInt();
            int flags = in.readUnsignedByte();
            int stream = in.readInt();
            byte[] payload = in.readNBytes(lengthAndType >>> 8);
            if ((lengthAndType & 0xFF) == DATA) {
                return new Data(stream, new String(payload, UTF_8), (flags & END_STREAM) != 0);
            }
        }
    }

    private void send(int type, int flags, int stream, byte[] payload) throws IOException {
        ByteBuffer frame = ByteBuffer.allocate(9 + payload.length);
        frame.putInt(payload.length << 8 | type)
                .put((byte) flags)
                .putInt(stream)
                .put(payload);
        socket.getOutputStream().write(frame.array());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
