# Edge cache for East Asia (东亚边缘缓存)
region: ap-east-1
cidr: 10.60.0.0/20
subnets: [public-a, public-b]
encrypted: true
flowLogs: true
openPorts: [443]
