// Java's own clients with their default settings, which offer h2c: java Backend.java HTTP_URL WEBSOCKET_URL
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

class Backend {
    public static void main(String[] urls) throws Exception {
        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        byte[] order = "{\"player\": 1}".getBytes();
        BodyPublisher sized = BodyPublishers.ofByteArray(order);
        BodyPublisher chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(order));
        for (BodyPublisher body : new BodyPublisher[] {sized, chunked})
            for (boolean expects : new boolean[] {false, true}) {
                HttpRequest request = HttpRequest.newBuilder(URI.create(urls[0] + "/v1/tokens"))
                        .header("Authorization", "Bearer dev").expectContinue(expects).POST(body).build();
                System.out.print(client.send(request, BodyHandlers.ofString()).body());
            }

        CompletableFuture<Integer> pong = new CompletableFuture<>(), closed = new CompletableFuture<>();
        WebSocket.Listener listener = new WebSocket.Listener() {
            public CompletionStage<?> onPong(WebSocket socket, ByteBuffer data) {
                pong.complete(data.remaining());
                socket.request(1);
                return null;
            }

            public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
                closed.complete(status);
                return null;
            }
        };
        WebSocket socket = client.newWebSocketBuilder().subprotocols("ambit.1")
                .buildAsync(URI.create(urls[1]), listener).get();
        socket.sendPing(ByteBuffer.wrap(order)).get();
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "done").get();
        System.out.printf("{\"pong_bytes\": %d, \"close\": %d}%n", pong.get(), closed.get());
    }
}
