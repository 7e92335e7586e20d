"""Print each alert once. It needs only kafka-python.

    python consumer.py HOST:PORT [TOPIC]

For a broker with SASL, set KAFKA_USERNAME and KAFKA_PASSWORD. `mediawatch broker` prints them all.
"""

import json
import os
import sys

from kafka import KafkaConsumer

username = os.environ.get("KAFKA_USERNAME")
consumer = KafkaConsumer(
    sys.argv[2] if len(sys.argv) > 2 else "mediawatch.alerts",
    bootstrap_servers=sys.argv[1],
    security_protocol=os.environ.get("KAFKA_PROTOCOL", "SASL_SSL" if username else "PLAINTEXT"),
    sasl_mechanism="PLAIN" if username else None,
    sasl_plain_username=username,
    sasl_plain_password=os.environ.get("KAFKA_PASSWORD"),
    group_id="example-alert-consumer",
    # By default it would skip the alerts raised before its first start, and commit those not yet handled.
    auto_offset_reset="earliest",
    enable_auto_commit=False,
)

# An alert may come twice. A real consumer keeps these ids with whatever it does about them.
handled = set()
for message in consumer:
    alert = json.loads(message.value)
    if alert["id"] not in handled:
        print(alert["summary"], alert["link"], flush=True)
        handled.add(alert["id"])
    consumer.commit()
