"""Send each line of standard input as a post. It needs only kafka-python.

    python producer.py HOST:PORT [TOPIC] < posts.txt

For SASL, set KAFKA_USERNAME and KAFKA_PASSWORD, and KAFKA_PROTOCOL=SASL_PLAINTEXT if the broker has no TLS.
"""

import json
import os
import sys

from kafka import KafkaProducer

username = os.environ.get("KAFKA_USERNAME")
producer = KafkaProducer(
    bootstrap_servers=sys.argv[1],
    security_protocol=os.environ.get("KAFKA_PROTOCOL", "SASL_SSL" if username else "PLAINTEXT"),
    sasl_mechanism="PLAIN" if username else None,
    sasl_plain_username=username,
    sasl_plain_password=os.environ.get("KAFKA_PASSWORD"),
    acks="all",
)
topic = sys.argv[2] if len(sys.argv) > 2 else "mediawatch.posts"

receipts = []
for number, line in enumerate(sys.stdin, 1):
    # The same message counts once however often it is sent. Its own id keeps two equal texts apart.
    post = {"version": 1, "feed": "example", "source_id": str(number), "text": line.rstrip("\n")}
    receipts.append(producer.send(topic, json.dumps(post).encode()))

# A message is safe only once the broker has answered for it.
for receipt in receipts:
    receipt.get()
producer.close()
print(f"Sent {len(receipts)} posts.")
